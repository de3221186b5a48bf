package workflows

func registerAudit(register func(definition any, names ...string)) {}
