package activities

func (a *Activities) registerDrift(register func(name string, run any)) {}
