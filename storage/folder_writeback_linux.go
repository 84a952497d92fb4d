package storage

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback sends a file on its way to the disk without waiting. The sync that follows reports any error.
func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
