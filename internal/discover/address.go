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
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") || strings.Contains(u.Path+u.Fragment, "@") {
		// Not DATABASE_URL, which may be set to another database.
		return "${REPRINT_DATABASE_URL}", "The database's address may hold a secret, so it is not in the job file. Export it as REPRINT_DATABASE_URL."
	}
	_, hadSecret := u.User.Password()
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	query := u.Query()
	for name := range query {
		if strings.Contains(strings.ToLower(name), "password") {
			query.Del(name)
			hadSecret = true
		}
	}
	if u.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20"); hadSecret {
		remedy = "The database's password is not in the job file. Export it as PGPASSWORD, or keep it in ~/.pgpass."
	}
	return u.String(), remedy
}
