package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// Files returns the paths at which two trees differ, in order. Callers must not change the result.
func (s *Store) Files(ctx context.Context, from, to string) ([]record.File, error) {
	if known, ok := s.files[treePair{from, to}]; ok {
		return known, nil
	}
	found, err := s.differences(ctx, from, to, MaxFiles)
	if err != nil {
		return nil, err
	}
	s.files[treePair{from, to}] = found
	return found, nil
}

// ManyFiles is Files for a search of a change that is too large to review. Its limit is ten times as high.
func (s *Store) ManyFiles(ctx context.Context, from, to string) ([]record.File, error) {
	return s.differences(ctx, from, to, 10*MaxFiles)
}

// differences compares two trees one level of folders at a time, so that each level's trees can be read together.
func (s *Store) differences(ctx context.Context, from, to string, most int) ([]record.File, error) {
	found := comparison{most: most, files: []record.File{}, folders: []folderPair{{"", from, to}}}
	for done := 0; done < len(found.folders) && from != to; {
		level := found.folders[done:]
		var ids []string
		for _, f := range level {
			ids = append(ids, f.from, f.to)
		}
		s.readAhead(ids)
		for _, f := range level {
			if err := s.compare(ctx, f, &found); err != nil {
				return nil, err
			}
		}
		done += len(level)
	}
	files := found.files
	slices.SortFunc(files, func(a, b record.File) int { return strings.Compare(string(a.Path), string(b.Path)) })
	return files, nil
}

// comparison limits folders too, since a few trees can name one empty folder a billion times.
type comparison struct {
	most    int
	files   []record.File
	folders []folderPair
}

// folderPair is a folder's path, with its slash, and the two trees that stand there.
type folderPair struct{ path, from, to string }

// compare adds the files in which the two trees differ, and the folders that are yet to be compared.
func (s *Store) compare(ctx context.Context, folder folderPair, found *comparison) error {
	before, err := s.tree(ctx, folder.from)
	if err != nil {
		return err
	}
	after, err := s.tree(ctx, folder.to)
	if err != nil {
		return err
	}
	for len(before)+len(after) > 0 {
		var was, now treeEntry
		switch {
		case len(after) == 0 || (len(before) > 0 && before[0].name < after[0].name):
			// The entry was removed.
			was, before = before[0], before[1:]
			now.name = was.name
		case len(before) == 0 || after[0].name < before[0].name:
			// The entry was added.
			now, after = after[0], after[1:]
		default:
			was, before = before[0], before[1:]
			now, after = after[0], after[1:]
		}
		if was.Version == now.Version {
			continue
		}
		oldFile, oldFolder := fileOrFolder(was.Version)
		newFile, newFolder := fileOrFolder(now.Version)
		if oldFile != newFile {
			found.files = append(found.files, record.File{Path: record.Path(folder.path + now.name), Old: oldFile, New: newFile})
			if len(found.files) > found.most {
				return &LimitError{fmt.Sprintf("%d,000 files", found.most/1000)}
			}
		}
		if oldFolder != newFolder {
			found.folders = append(found.folders, folderPair{folder.path + now.name + "/", oldFolder, newFolder})
			if len(found.folders) > maxFolders {
				return &LimitError{"200,000 folders"}
			}
		}
	}
	return nil
}

func fileOrFolder(v record.Version) (file record.Version, folder string) {
	if v.Mode == ModeFolder {
		return record.Version{}, v.ID
	}
	return v, ""
}
