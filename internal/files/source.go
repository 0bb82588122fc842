package files

import "os"

// A source is a file or standard input, and counts the bytes read from it.
type source struct {
	name       string
	file       *os.File
	read, size int64
}

func openSource(path string) (*source, error) {
	s := &source{name: "standard input", file: os.Stdin}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		s.name, s.file = path, file
	}
	if info, err := s.file.Stat(); err == nil && info.Mode().IsRegular() {
		s.size = info.Size()
	}
	return s, nil
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.file.Read(p)
	s.read += int64(n)
	return n, err
}

func (s *source) progress() (done, total int64) { return s.read, s.size }

func (s *source) Close() error {
	if s.file == os.Stdin {
		return nil
	}
	return s.file.Close()
}
