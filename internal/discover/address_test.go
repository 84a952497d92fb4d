package discover

import "testing"

func TestAnAddressIsWrittenWithoutItsSecrets(t *testing.T) {
	environ := []string{"A=postgres://u:secret@main/app", "DATABASE_URL=postgres://u:secret@main/app", "REPLICA=postgres://u:secret@replica/app"}
	for address, want := range map[string]string{
		"postgres://u:secret@main/app":                                   "${DATABASE_URL}",
		"postgres://u:secret@replica/app":                                "${REPLICA}",
		"postgres://u:se%40cret@h:5433/app?sslmode=require":              "postgres://u@h:5433/app?sslmode=require",
		"postgresql://h/app?password=secret&sslpassword=secret&user=bob": "postgresql://h/app?user=bob",
		"postgres:///app":                   "postgres:///app",
		"postgres://u:123/secret@h/app":     "${REPRINT_DATABASE_URL}",
		"postgres://u:123?secret@h/app":     "${REPRINT_DATABASE_URL}",
		"postgres://h/app?password=se&cret": "${REPRINT_DATABASE_URL}",
		"host=h password=secret":            "${REPRINT_DATABASE_URL}",
	} {
		if got, _ := safeAddress(address, environ); got != want {
			t.Errorf("%s is written as %s, want %s", address, got, want)
		}
	}
}
