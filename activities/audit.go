package activities

func (a *Activities) registerAudit(register func(name string, run any)) {}
