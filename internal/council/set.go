package council

import (
	"cmp"
	"fmt"
	"slices"
)

// readSet returns the valid members, having checked each against those before it.
func readSet(packets []value, option Mode, errs *problems) []lane {
	var (
		lanes    []lane
		byID     = map[string]int{}
		byBranch = map[string][]int{}
		claimed  scopeTree
	)
	// A lane is forgotten once a later one takes its id.
	remembered := func(i int) bool { return byID[lanes[i].Lane] == i }
	for n, packet := range packets {
		if errs.full() {
			break
		}
		errs.prefix = fmt.Sprintf("lanes[%d]: ", n)
		l, valid := readPacket(packet, option, errs)
		if !valid {
			continue
		}
		if _, taken := byID[l.Lane]; taken {
			errs.add("lane %s is a duplicate id; give each lane its own", quote(l.Lane))
		}
		var found []collision
		for _, earlier := range byBranch[l.branch] {
			if remembered(earlier) {
				found = append(found, collision{claim: claim{lane: earlier}, own: sameBranch})
			}
		}
		for own, s := range l.scopes {
			claimed.overlapping(s.names, func(c claim) bool {
				if remembered(c.lane) {
					found = append(found, collision{claim: c, own: own})
				}
				return len(found) <= maxErrors
			})
		}
		slices.SortFunc(found, func(a, b collision) int { return cmp.Or(a.lane-b.lane, a.own-b.own, a.scope-b.scope) })
		for _, c := range found {
			c.report(l, lanes[c.lane], errs)
		}
		for i, s := range l.scopes {
			claimed.add(s.names, claim{lane: len(lanes), scope: i})
			l.scopes[i].names = nil // The tree has them now, and they are most of a large plan's memory.
		}
		byID[l.Lane] = len(lanes)
		byBranch[l.branch] = append(byBranch[l.branch], len(lanes))
		lanes = append(lanes, l)
	}
	return lanes
}

// collision is an earlier lane's claim on one of a lane's own scopes, or on its branch.
type collision struct {
	claim
	own int
}

const sameBranch = -1

func (c collision) report(l, earlier lane, errs *problems) {
	if c.own == sameBranch {
		errs.add("work.branch %s of lane %s is also the branch of lane %s; give each lane its own",
			quote(l.branch), quote(l.Lane), quote(earlier.Lane))
		return
	}
	errs.add("work.writeScope[%d] %s of lane %s overlaps %s of lane %s; narrow one of them, or make them one lane",
		c.own, quote(l.scopes[c.own].written), quote(l.Lane), quote(earlier.scopes[c.scope].written), quote(earlier.Lane))
}
