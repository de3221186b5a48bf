package groovy

// ParseProperties reads name=value lines.
func ParseProperties(source []byte) (map[string]Value, error) {
	decoded, err := decode(source)
	if err != nil {
		return nil, err
	}
	return parsePlain(decoded)
}
