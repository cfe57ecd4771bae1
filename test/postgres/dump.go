package postgres

import (
	"os"
	"regexp"
	"testing"
)

// versionBound matches the lines of a dump that only psql understands, or that name the settings of one version.
var versionBound = regexp.MustCompile(`(?m)^(\\(un)?restrict |SET \w+ = ).*\n`)

// Dump returns the database at a URL as plain SQL, which Load can give to any version of PostgreSQL.
func (s *Server) Dump(t testing.TB, url string) string {
	t.Helper()
	cmd := s.command("pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=1000", url)
	cmd.Stderr = os.Stderr
	dump, err := cmd.Output()
	if err != nil {
		t.Fatalf("pg_dump: %v", err)
	}
	return versionBound.ReplaceAllString(string(dump), "")
}

// Load makes a database from what Dump returned, and returns its URL. It needs no client program.
func (s *Server) Load(t testing.TB, dump string) string {
	t.Helper()
	url := s.Database(t)
	if err := execute(url, dump); err != nil {
		t.Fatalf("load the dump: %v", err)
	}
	return url
}
