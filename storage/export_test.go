package storage

// TempPath lets a test leave behind what a killed run would.
var TempPath = tempPath

// HoldNames makes a folder's listings read large directories in small parts.
func HoldNames(store Store, most int) {
	if f, ok := store.(*folder); ok {
		f.mostNames = most
	}
}
