package limit

// UnmarshalYAML reads a set from either its keys or the word "off".
func (s *Set) UnmarshalYAML(decode func(any) error) error {
	var word string
	if decode(&word) == nil {
		return s.UnmarshalText([]byte(word))
	}
	type keys Set // without these methods
	return decode((*keys)(s))
}
