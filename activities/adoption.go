package activities

func (a *Activities) registerAdoption(register func(name string, run any)) {}

func adoptionDomain() domain { return domain{} }
