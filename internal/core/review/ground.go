package review

import (
	"cmp"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// hunt is the search for one finding's quote. Each method that finds the quote notes its place in finding.
type hunt struct {
	finding  record.Finding
	readings []reading
}

func (h *hunt) foundAt(place record.QuoteLocation, path string, line int) {
	h.finding.Place = place
	h.finding.File = storable(path)
	h.finding.Line = line
}

func (h *hunt) inPatch(files []*changedFile, place record.QuoteLocation, searches ...search) bool {
	for _, find := range searches {
		for _, r := range h.readings {
			for _, f := range files {
				if line, ok := find(f, r, h.finding.Line); ok {
					h.foundAt(place, f.Path, line)
					return true
				}
			}
		}
	}
	return false
}

func (h *hunt) inView(v *view, place record.QuoteLocation, path string) bool {
	for _, r := range h.readings {
		if v == nil || r.minus {
			continue
		}
		if line, ok := v.find(r.flat, h.finding.Line); ok {
			h.foundAt(place, path, line)
			return true
		}
	}
	return false
}

func (h *hunt) inChanged(files []*changedFile) bool {
	return h.inPatch(files, record.InAdded, inAdded) || h.inPatch(files, record.InRemoved, inRemoved)
}

func (h *hunt) inHistory(files []*changedFile) bool {
	return h.inPatch(files, record.InHistory, inAdded, inRemoved, inHunks, inText)
}

// inRest finds context, lines of both sides together, and headers. Context is placed in the file
// where that can be read, since it leaves the patch whenever the lines near it stop changing.
func (h *hunt) inRest(s *Sources, files []*changedFile) bool {
	for _, f := range files {
		if h.inPatch([]*changedFile{f}, record.InPatch, inHunks, inText) {
			h.inView(s.content(f.Path), record.InFile, f.Path)
			return true
		}
	}
	return false
}

// Ground reports whether a finding's quote occurs, white space aside, in the patch, the message or
// the file it names. If so it returns the finding with Place, File and Line set to where the quote
// is, preferring the named file and the nearest line. In the message, File is empty. A quote that
// occurs only once it is mended comes back mended, so that it can be matched as it stands from then on.
func Ground(f record.Finding, s *Sources) (record.Finding, bool) {
	s.prepare()
	f.Remains = nil
	if found, ok := locate(f, s); ok {
		return found, true
	}
	if found, ok := locateMasked(f, s); ok {
		return found, true
	}
	for _, quote := range mendings(f.Quote) {
		// Code has dots of its own, so the quote is tried whole first.
		for _, parts := range [][]string{{quote}, pieces(quote)} {
			if found, ok := locatePieces(f, parts, s); ok {
				return found, true
			}
		}
	}
	return f, false
}

// locatePieces finds a quote that was shortened with dots. All of its pieces must be in one file.
// The finding gets the place of the longest, and keeps the pieces that share that place.
func locatePieces(f record.Finding, pieces []string, s *Sources) (record.Finding, bool) {
	if len(pieces) == 0 {
		return f, false
	}
	f.Quote = slices.MaxFunc(pieces, func(a, b string) int { return cmp.Compare(len(flatten(a)), len(flatten(b))) })
	if len(flatten(f.Quote)) < shortestMended {
		return f, false
	}
	f, ok := locate(f, s)
	if !ok {
		return f, false
	}
	var kept []string
	for _, piece := range pieces {
		found, ok := locate(record.Finding{File: f.File, Quote: piece}, s)
		if !ok || found.File != f.File {
			return f, false
		}
		if piece == f.Quote || found.Place == f.Place {
			kept = append(kept, piece)
		}
	}
	f.Quote = strings.Join(kept, elision)
	return f, true
}

// locate finds a quote as it stands, and returns the finding with the quote's place.
func locate(f record.Finding, s *Sources) (record.Finding, bool) {
	h := hunt{finding: f, readings: readings(f.Quote)}
	found := h.anywhere(s)
	return h.finding, found
}

// anywhere tries the place that the finding names, and then all of the change.
func (h *hunt) anywhere(s *Sources) bool {
	path := s.resolve(h.finding.File)
	if h.finding.File == "" && h.inMessage(s) {
		return true
	}
	if path != "" && h.inNamedFile(s, path) {
		return true
	}
	// Rewording repairs a finding in the message, so code that the message repeats is placed in the code.
	return h.inChanged(s.files) || h.inHistory(s.transient) || h.inMessage(s) || h.inRest(s, s.files)
}

func (h *hunt) inMessage(s *Sources) bool { return h.inView(s.message, record.InMessage, "") }

func (h *hunt) inNamedFile(s *Sources, path string) bool {
	named := func(files []*changedFile) []*changedFile {
		return slices.DeleteFunc(slices.Clone(files), func(c *changedFile) bool { return c.Path != path })
	}
	return h.inChanged(named(s.files)) ||
		h.inView(s.content(path), record.InFile, path) ||
		h.inRest(s, named(s.files)) ||
		h.inHistory(named(s.transient))
}

// Occurs reports whether a grounded finding's quote is still at its Place in another change. Every
// file of the patch is searched, so moving code or renaming its file repairs nothing. In doubt it occurs.
// A shortened quote occurs while each of its pieces does.
func Occurs(f record.Finding, s *Sources) bool {
	s.prepare()
	if f.Remains != nil {
		f.Quote = s.restore(f)
	}
	for piece := range strings.SplitSeq(f.Quote, elision) {
		f.Quote = piece
		if !occurs(f, s) {
			return false
		}
	}
	return true
}

func occurs(f record.Finding, s *Sources) bool {
	h := hunt{finding: f, readings: readings(f.Quote)}
	if len(h.readings) == 0 {
		return true
	}
	switch f.Place {
	case record.InAdded:
		return h.inPatch(s.files, f.Place, inAdded)
	case record.InRemoved:
		return h.inPatch(s.files, f.Place, inRemoved)
	case record.InPatch:
		return h.inPatch(s.files, f.Place, inHunks, inText) || scattered(f.Quote, s.files)
	case record.InMessage:
		return h.inView(s.message, f.Place, "")
	case record.InHistory:
		return h.inHistory(s.transient) || h.inPatch(s.files, f.Place, inAdded)
	case record.InFile:
		if s.Read == nil || h.inPatch(s.files, f.Place, inAdded) {
			return true
		}
		if path := s.resolve(f.File); path != "" && s.content(path) != nil {
			return h.inView(s.content(path), f.Place, path)
		}
		// The file is gone. Unless this change deletes it, it may have moved on the target.
		_, deleted := s.paths.resolve(f.File)
		return !deleted
	}
	return true
}

// scattered reports whether the lines of a quote are all still in the patch, though no longer
// together, as when the added ones move to another file. Past the first fifty it assumes so.
func scattered(quote string, files []*changedFile) bool {
	checked := 0
	for line := range strings.Lines(quote) {
		h := hunt{readings: readings(line)}
		if len(h.readings) == 0 || isHeader(line) {
			continue
		}
		if !h.inPatch(files, record.InPatch, inAdded, inRemoved, inHunks, inText) {
			return false
		}
		checked++
		if checked == 50 {
			break
		}
	}
	return checked > 0
}
