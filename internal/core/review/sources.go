package review

import (
	"io/fs"
	"strings"

	"seconder/internal/core/patch"
)

// Sources is where the quotes of findings about one change may come from. It caches what it has
// searched, so set its fields before the first use, and use it from one goroutine.
type Sources struct {
	Files []patch.File
	// Transient is what the commits add and later remove.
	Transient []patch.File
	Message   string
	// Read returns a file of the result tree. It is nil in harsh mode.
	Read func(path string) (string, bool)

	files, transient []*changedFile
	paths            pathSet
	message          *view
	contents         map[string]*view
}

func (s *Sources) prepare() {
	if s.paths != nil {
		return
	}
	s.paths = pathSet{}
	s.contents = map[string]*view{}
	s.message = textView(s.Message)
	s.files = s.index(s.Files)
	s.transient = s.index(s.Transient)
}

// index notes the paths of some files, and returns the files ready to be searched.
func (s *Sources) index(files []patch.File) []*changedFile {
	var changed []*changedFile
	for _, f := range files {
		s.paths.add(f.Path)
		changed = append(changed, &changedFile{File: f})
	}
	return changed
}

// content returns a file of the result tree, or nil.
func (s *Sources) content(path string) *view {
	if v, known := s.contents[path]; known {
		return v
	}
	if s.Read == nil {
		return nil
	}
	var v *view
	if text, ok := s.Read(path); ok {
		v = textView(text)
	}
	s.contents[path] = v
	return v
}

// resolve returns the path that a finding names, or "". Read is asked only for a plain relative path.
func (s *Sources) resolve(name string) string {
	for _, spelling := range spellings(name) {
		if path, ok := s.paths[oneLine(spelling)]; ok {
			return path
		}
		isPlain := fs.ValidPath(spelling) && spelling != "." && !strings.ContainsAny(spelling, "\x00\r\n")
		if isPlain && s.content(spelling) != nil {
			return spelling
		}
	}
	return ""
}
