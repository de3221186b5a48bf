package main

func (s *site) addDMaaP() error { return nil }
