package council

import (
	"hash/maphash"
	"math/bits"
)

// likeness is how an objective relates to a peer's.
type likeness int

const (
	distinct likeness = iota
	same
	contains
	contained
	similar
)

// match is how an objective relates to the objective of one peer. Only a similar objective has a score.
type match struct {
	likeness likeness
	peer     int
	score    float64
}

// peers finds the first earlier objective that each one repeats. Two bitmaps of each rule most pairs out
// in a few instructions. They never rule out a match, so their hashes have no bearing on the result.
type peers struct {
	objectives []objective
	firstWith  map[string]int
	// words is the size of one bitmap.
	words int
	// In parity each bigram flips a bit, so two differ in no more bits than they have unshared bigrams.
	parity []uint64
	// In runs each run of bytes sets a bit, so a text has all the bits of any text that it contains.
	runs []uint64
}

func newPeers(objectives []objective) *peers {
	total := 0
	for _, o := range objectives {
		total += len(o.bigrams)
	}
	// Four bits for each bigram of the mean objective keep the bitmaps sparse enough to tell.
	p := &peers{objectives: objectives, firstWith: map[string]int{}, words: 8 + total/max(len(objectives), 1)/16}
	p.parity = make([]uint64, p.words*len(objectives))
	p.runs = make([]uint64, p.words*len(objectives))
	seed := maphash.MakeSeed()
	width := uint64(p.words) * 64 //nolint:gosec // It is positive.
	for i, o := range objectives {
		if _, seen := p.firstWith[o.key]; !seen {
			p.firstWith[o.key] = i
		}
		parity, runs := p.bitmap(p.parity, i), p.bitmap(p.runs, i)
		var repeat uint32 // Each repetition of a bigram has a bit of its own.
		for j, bigram := range o.bigrams {
			if j > 0 && o.bigrams[j-1] == bigram {
				repeat++
			} else {
				repeat = 0
			}
			bit := maphash.Comparable(seed, [2]uint32{bigram, repeat}) % width
			parity[bit/64] ^= 1 << (bit % 64)
		}
		const run = 8
		for j := run; j <= len(o.key); j++ {
			bit := maphash.String(seed, o.key[j-run:j]) % width
			runs[bit/64] |= 1 << (bit % 64)
		}
	}
	return p
}

func (p *peers) bitmap(all []uint64, i int) []uint64 { return all[i*p.words : (i+1)*p.words] }

// find compares objective i with those before it. The same objective comes before any that is only near.
func (p *peers) find(i int) match {
	o := &p.objectives[i]
	if o.length() < shortestCompared {
		return match{}
	}
	if first := p.firstWith[o.key]; first < i {
		return match{likeness: same, peer: first}
	}
	parity, runs := p.bitmap(p.parity, i), p.bitmap(p.runs, i)
	for j := range i {
		peer := &p.objectives[j]
		if peer.length() < shortestCompared || o.namesOtherThings(peer) {
			continue
		}
		a, b := len(o.bigrams), len(peer.bigrams)
		if a > b && covers(runs, p.bitmap(p.runs, j)) && o.contains(peer) {
			return match{likeness: contains, peer: j}
		}
		if a < b && covers(p.bitmap(p.runs, j), runs) && peer.contains(o) {
			return match{likeness: contained, peer: j}
		}
		most := mostUnshared(a + b)
		if max(a-b, b-a) <= most && within(parity, p.bitmap(p.parity, j), most) {
			if score, near := o.similarity(peer); near {
				return match{likeness: similar, peer: j, score: score}
			}
		}
	}
	return match{}
}

// covers reports whether whole has every bit that part has.
func covers(whole, part []uint64) bool {
	for i, word := range part {
		if word&^whole[i] != 0 {
			return false
		}
	}
	return true
}

// within reports whether two bitmaps differ in at most so many bits.
func within(a, b []uint64, most int) bool {
	b = b[:len(a)]
	for i, word := range a {
		most -= bits.OnesCount64(word ^ b[i])
	}
	return most >= 0
}
