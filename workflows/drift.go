package workflows

func registerDrift(register func(definition any, names ...string)) {}
