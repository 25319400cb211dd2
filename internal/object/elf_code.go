package object

// ExecutableCode returns the executable segments of an ELF file with their bytes, which it borrows.
// It leaves out a segment that the file does not hold in full.
func (f *File) ExecutableCode() (all []Section) {
	size := uint64(len(f.data))
	for _, segment := range f.ExecutableSegments() {
		if segment.Offset <= size && segment.Stored <= size-segment.Offset {
			data := f.data[segment.Offset:][:segment.Stored]
			all = append(all, Section{Data: data, Address: segment.Address, Size: segment.Stored})
		}
	}
	return all
}
