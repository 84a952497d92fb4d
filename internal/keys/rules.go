package keys

import (
	"crypto/hmac"
	"encoding/hex"
	"hash"
	"strings"
)

// Rules are an upload library's conventions that a template's text cannot state.
type Rules struct {
	// Ext, with its dot, is what {ext} is whatever the original's.
	Ext string
	// KeepExt makes {ext} the original's, whatever the version's format.
	KeepExt bool
	// Hash gives {hash} a value. Without it that name is a column.
	Hash *Hash
}

// Hash is the hexadecimal HMAC of a template, as in Paperclip's :hash.
type Hash struct {
	// Data is of the same kind, original or version, as the template that it serves.
	Data   Template
	Digest func() hash.Hash
	Secret string
}

func (h *Hash) sign(data string) string {
	mac := hmac.New(h.Digest, []byte(h.Secret))
	mac.Write([]byte(data))
	return hex.EncodeToString(mac.Sum(nil))
}

// With returns the template under a library's rules.
func (t Template) With(rules Rules) Template {
	t.rules = rules
	return t
}

// Fingerprint changes when the template's keys may. It tells no more of a secret than a key does.
func (t Template) Fingerprint() string {
	var words []string
	for _, p := range t.parts {
		words = append(words, p.literal, p.field)
		for _, f := range p.filters {
			words = append(words, "|"+f.name)
		}
	}
	if t.rules.Ext != "" || t.rules.KeepExt {
		words = append(words, "ext="+t.rules.Ext)
	}
	if h := t.rules.Hash; h != nil && t.uses(fieldHash) {
		words = append(words, "hash="+h.sign(h.Data.Fingerprint()))
	}
	return strings.Join(words, "\x00")
}
