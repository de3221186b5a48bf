package workflows

func registerAdoption(register func(definition any, names ...string)) {}
