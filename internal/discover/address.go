package discover

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// DatabaseVariable is where a database's address is looked for first.
const DatabaseVariable = "DATABASE_URL"

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// safeAddress returns what a job file may say for a database's address, and what
// the user must then do, if anything. environ is as os.Environ gives it.
func safeAddress(address string, environ []string) (written, remedy string) {
	if slices.Contains(environ, DatabaseVariable+"="+address) {
		return "${" + DatabaseVariable + "}", ""
	}
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); value == address && variableName.MatchString(name) {
			return "${" + name + "}", ""
		}
	}
	if bare, hadSecret, ok := withoutPasswords(address); ok && hadSecret {
		return bare, "The database's password is not in the job file. Export it as PGPASSWORD, or keep it in ~/.pgpass."
	} else if ok {
		return bare, ""
	}
	// Not DATABASE_URL, which may be set to another database.
	return "${REPRINT_DATABASE_URL}", "The database's address may hold a secret, so it is not in the job file. Export it as REPRINT_DATABASE_URL."
}

// withoutPasswords takes only a URL that it understands, since an unescaped password can spill into any part.
func withoutPasswords(address string) (bare string, hadSecret, ok bool) {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") || u.Opaque+u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@") {
		return "", false, false
	}
	if _, hadSecret = u.User.Password(); hadSecret {
		u.User = url.User(u.User.Username())
	}
	query := u.Query()
	for name := range query {
		switch name {
		case "password", "sslpassword":
			query.Del(name)
			hadSecret = true
		case "host", "port", "user", "dbname", "sslmode", "sslrootcert", "sslcert", "sslkey":
		default:
			return "", false, false
		}
	}
	u.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return u.String(), hadSecret, true
}
