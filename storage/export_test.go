package storage

// TempPath lets a test leave behind what a killed run would.
var TempPath = tempPath
