package keys

import (
	"slices"
	"strings"
)

// Space says where the keys of one template lie: they all start with Prefix.
type Space struct {
	// Prefix is relative to the store until the caller makes it an address.
	Prefix string
	// byID is set where Prefix is followed by a whole id, so that each row has a space of its own.
	byID string
}

// OriginalSpace returns the space of an original's template.
func (t Template) OriginalSpace() Space { return space(t.parts) }

// VersionSpace returns the space of one version's keys.
func (t Template) VersionSpace(original Template, version string) Space {
	var parts []part
	literal := ""
	for i, p := range t.parts {
		literal += p.literal
		switch {
		case p.plain() == fieldVersion:
			literal += version
		case p.plain() == fieldDir && i+1 < len(t.parts) && strings.HasPrefix(t.parts[i+1].literal, "/"):
			return space(append(parts, original.folderParts(literal)...))
		default:
			p.literal, literal = literal, ""
			parts = append(parts, p)
		}
	}
	return space(append(parts, part{literal: literal}))
}

// folderParts is the template up to its last literal slash, which "{dir}/" is sure to start with.
func (t Template) folderParts(prefix string) []part {
	for i, p := range slices.Backward(t.parts) {
		if slash := strings.LastIndexByte(p.literal, '/'); slash >= 0 {
			parts := append([]part{}, t.parts[:i]...)
			parts = append(parts, part{literal: p.literal[:slash+1]})
			parts[0].literal = prefix + parts[0].literal
			return parts
		}
	}
	return []part{{literal: prefix}}
}

func space(parts []part) Space {
	s := Space{Prefix: parts[0].literal}
	if len(parts) < 2 {
		return s
	}
	next := parts[1].literal
	switch parts[0].plain() {
	case fieldID:
		if strings.IndexAny(next, "/_.") == 0 {
			s.byID = fieldID
		}
	case fieldIDPartition:
		// A longer id has one more folder, so a name that is no number must follow.
		if len(next) > 1 && next[0] == '/' && (next[1] < '0' || next[1] > '9') {
			s.byID = fieldIDPartition
		}
	}
	return s
}

// LastPartitionedID is the highest id up to which, from 0, no two have the same {id_partition}.
const LastPartitionedID = 999_999_999_999

// Apart reports whether no row's key in one space can equal another row's key
// in the other. Ids must be unique, and integers or uuids. partitionsDiffer says
// that no two ids have the same {id_partition}.
func Apart(a, b Space, partitionsDiffer bool) bool {
	if !strings.HasPrefix(a.Prefix, b.Prefix) && !strings.HasPrefix(b.Prefix, a.Prefix) {
		return true
	}
	return a == b && (a.byID == fieldID || (a.byID == fieldIDPartition && partitionsDiffer))
}
