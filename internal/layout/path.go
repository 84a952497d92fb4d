package layout

import (
	"cmp"
	"crypto/md5"  //nolint:gosec // The application chose the digest of its keys.
	"crypto/sha1" //nolint:gosec // As above.
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"
	"regexp"
	"slices"
	"strings"

	"github.com/reprint/reprint/internal/keys"
)

// Paperclip replaces its longest known token first, so ":id_:style" holds :id. Unknown ones are caught whole.
var tokenPattern = regexp.MustCompile(`:(id_partition|id|class|attachment|style|filename|basename|extension|dotextension|hash|updated_at|fingerprint|[a-z_]+)`)

// splitPath makes the original's and the versions' templates of one path, in which {name}, {stem} and {ext} are the file column's.
func (l Layout) splitPath(path string) (original, version string, err error) {
	if l.HashData != "" {
		if path, err = replaceTokens(path); err != nil {
			return "", "", err
		}
	}
	original = strings.NewReplacer("{version}", "original", "{name}", "{file}", "{stem}{ext}", "{file}",
		"{stem}", "{file|stem}", "{ext}", "{file|ext}", "{ext|", "{file|ext|").Replace(path)
	version = strings.NewReplacer("{name}", "{file}", "{stem}", "{file|stem}").Replace(path)
	return original, version, nil
}

// replaceTokens turns Paperclip's :tokens into placeholders.
func replaceTokens(path string) (_ string, err error) {
	meanings := map[string]string{
		":id": "{id}", ":id_partition": "{id_partition}", ":class": "<models>", ":attachment": "<attachments>",
		":style": "{version}", ":filename": "{stem}{ext}", ":basename": "{stem}", ":extension": "{ext|nodot}", ":dotextension": "{ext}",
		":hash": "{hash}", ":updated_at": "{<attachment>_updated_at|unix}", ":fingerprint": "{<attachment>_fingerprint}",
	}
	path = tokenPattern.ReplaceAllStringFunc(path, func(token string) string {
		switch {
		case token == ":rails_root":
			err = errors.New("start the path after :rails_root, and name that folder in from")
		case meanings[token] == "":
			err = fmt.Errorf("only the application knows %s; write out its value, or select it in rows.query and write {%s}", token, token[1:])
		}
		return meanings[token]
	})
	return path, err
}

// addHash gives {hash} its meaning, in a layout that has one.
func (s *Scheme) addHash(options Options, names names) error {
	l := s.Layout
	if l.HashData == "" {
		if options.HashSecret+options.HashData+options.HashDigest != "" {
			return errors.New("keys.hash_secret, hash_data and hash_digest belong to layout: paperclip")
		}
		return nil
	}
	if options.HashSecret == "" {
		if slices.Contains(slices.Concat(s.Original.Columns(), s.version.Columns()), "hash") {
			return errors.New("a path with :hash needs keys.hash_secret, such as hash_secret: ${PAPERCLIP_SECRET}")
		}
		return nil
	}
	digests := map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New}
	digest := digests[strings.ToLower(cmp.Or(options.HashDigest, "sha1"))]
	if digest == nil {
		return fmt.Errorf("keys.hash_digest %q must be MD5, SHA1, SHA256, SHA384 or SHA512", options.HashDigest)
	}
	ofOriginal, ofVersion := keys.Hash{Digest: digest, Secret: options.HashSecret}, keys.Hash{Digest: digest, Secret: options.HashSecret}
	original, version, err := l.splitPath(cmp.Or(options.HashData, l.HashData))
	if err == nil {
		ofOriginal.Data, err = choose(keys.Template{}, original, names, keys.ParseOriginal)
	}
	if err == nil {
		ofVersion.Data, err = choose(keys.Template{}, version, names, keys.ParseVersion)
	}
	if err != nil {
		return fmt.Errorf("keys.hash_data: %w", err)
	}
	s.Original, s.versionHash = s.Original.With(keys.Rules{Hash: &ofOriginal}), &ofVersion
	return nil
}
