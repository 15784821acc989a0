package store

import "os"

// Temp is a private file that does not outlive the process.
type Temp struct {
	*os.File
	linked bool
}

// TempFile creates a file and, where the system allows, unlinks it at once,
// so that not even a killed process leaves customer data behind.
func TempFile() (*Temp, error) {
	file, err := os.CreateTemp("", "inquest-")
	if err != nil {
		return nil, err
	}
	return &Temp{File: file, linked: os.Remove(file.Name()) != nil}, nil
}

// Remove closes and deletes the file.
func (t *Temp) Remove() {
	_ = t.Close() // its content is no longer wanted
	if t.linked {
		_ = os.Remove(t.Name())
	}
}
