package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/loopwright/loopwright/internal/config"
)

const orInsecure = "or pass --insecure-no-auth if anyone who can reach it may run programs here"

func beyondLoopback(listener net.Listener) bool {
	return listener != nil && !addressOf(listener).Addr().IsLoopback()
}

// guarded returns, by flag, the listeners that auth and tls apply to. Config binding's
// are not among them, since old components have no credentials.
func (l *listeners) guarded() []flagged {
	return []flagged{{"--listen", l.api}, {"--ui-listen", l.ui}}
}

type flagged struct {
	flag string
	net.Listener
}

// unprotected returns an error for each listener that would serve strangers on the network.
func (l *listeners) unprotected(settings config.Config) error {
	var problems []error
	for _, each := range l.guarded() {
		if beyondLoopback(each.Listener) && settings.Auth == nil {
			problems = append(problems, fmt.Errorf("%s %s is beyond loopback and asks nobody for credentials: add auth to the configuration, %s",
				each.flag, each.Addr(), orInsecure))
		}
	}
	if beyondLoopback(l.temporal) && (settings.TLS == nil || settings.TLS.ClientCAFile == "") {
		problems = append(problems, fmt.Errorf("--temporal-listen %s is beyond loopback and asks nobody for a certificate: set tls.client_ca_file, %s",
			l.temporal.Addr(), orInsecure))
	}
	return errors.Join(problems...)
}

// warnOfExposure logs the risks that the operator has chosen to run.
func (l *listeners) warnOfExposure(settings config.Config, log *slog.Logger) {
	if l.unprotected(settings) != nil {
		log.Warn("--insecure-no-auth lets anyone who can reach this process use it as an admin")
	}
	for _, each := range l.guarded() {
		if beyondLoopback(each.Listener) && settings.Auth != nil && settings.TLS == nil {
			log.Warn("credentials cross the network unencrypted: add tls to the configuration, unless a proxy encrypts them", "flag", each.flag, "address", each.Addr())
		}
	}
}
