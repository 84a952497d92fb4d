package job

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/storage"
)

// The digests in this file are stored in the run state. A change to how one is
// made would have every existing job remake all its versions.

// Key names the job's state. Two files of one name are different jobs if they
// differ in table or destination. A job made of flags is named by its source.
func (j *Job) Key() string {
	name, table := j.Name, ""
	if name == "" {
		name = j.place(j.From)
	}
	if j.Rows != nil {
		table = j.Rows.Table
	}
	return digest(name, j.place(j.To), table)
}

// Destination names To in the state, with its server.
func (j *Job) Destination() string { return strings.TrimSpace(j.place(j.To) + " " + j.S3.Server) }

// SourceDigest changes when the set of rows or their order may have.
func (j *Job) SourceDigest() string {
	if j.Rows == nil {
		return digest(j.place(j.From))
	}
	if j.Rows.Manifest != nil {
		return digest("manifest", j.Rows.Manifest.Digest)
	}
	return digest(j.Rows.Table, tidy(j.Rows.Query), j.Rows.ID, tidy(j.Rows.Where))
}

func tidy(sql string) string {
	return strings.Join(strings.Fields(strings.TrimRight(sql, "; \t\r\n")), " ")
}

// VersionDigests has, for each version, a digest that changes when its objects would.
func (j *Job) VersionDigests(versions []Version) map[string]string {
	u := j.Upload
	common := []string{j.place(j.From), j.Original.Fingerprint(), u.ACL, u.CacheControl, u.StorageClass, u.Encryption, u.KMSKey}
	for i, setting := range common {
		if setting == storage.None {
			common[i] = ""
		}
	}
	for _, name := range slices.Sorted(maps.Keys(u.Metadata)) {
		common = append(common, name, u.Metadata[name])
	}
	if j.S3.Server != "" {
		common = append(common, j.S3.Server)
	}
	if j.Rows != nil {
		common = append(common, j.Rows.File, string(j.Rows.Files))
	}
	if j.WriteBack != nil { // Only a row that is made is written back.
		common = append(common, "write_back", tidy(j.WriteBack.Text))
	}
	digests := make(map[string]string, len(versions))
	for _, v := range versions {
		own := []string{v.Key.Fingerprint()}
		for step := range j.lineage(v) {
			own = append(own, step.Recipe.Fingerprint())
			for _, option := range step.perRow {
				own = append(own, option.name+"="+option.value.String())
			}
		}
		digests[v.Name] = digest(slices.Concat(own, v.When, common)...)
	}
	return digests
}

// StatePostgres is the address of the database that holds the state. It is empty if a file does.
func (j *Job) StatePostgres() string {
	switch {
	case db.IsPostgres(j.State):
		return j.State
	case j.State == "" && j.Rows != nil:
		return j.Rows.Postgres
	}
	return ""
}

// DefaultStateFile is where a job with no database keeps its state.
func (j *Job) DefaultStateFile() string { return filepath.Join(j.To.Dir, ".reprint", "state.db") }

// place names a location. Where the state lies inside To, folders are named
// from there, so that moving the whole tree keeps the state valid.
func (j *Job) place(location storage.Location) string {
	if location.Dir == "" {
		return location.String()
	}
	folder, err := filepath.Abs(location.Dir)
	if err != nil {
		return location.Dir
	}
	if stateInTo := j.State == "" && j.To.Dir != "" && j.StatePostgres() == ""; stateInTo {
		to, _ := filepath.Abs(j.To.Dir) // On failure Rel fails too.
		if relative, err := filepath.Rel(to, folder); err == nil {
			return relative
		}
	}
	return folder
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:12])
}
