package main

func (s *site) addPostgres() error { return nil }
