package main

func (s *site) addDocker() error { return nil }
