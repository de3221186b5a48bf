package activities

func databaseDomain() domain { return domain{} }
