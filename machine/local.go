package machine

// Local returns the machine that the process runs on, with the clang that FindClang
// gives for the name.
func Local(clang string) (Live, error) {
	path, err := FindClang(clang)
	if err != nil {
		return Live{}, err
	}
	settings, err := Learn(path)
	return Live{Compiler: settings}, err
}
