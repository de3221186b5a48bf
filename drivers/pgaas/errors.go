package pgaas

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/loopwright/loopwright/internal/fault"
)

// ErrRefused means that the server turned away a login that was being tried.
var ErrRefused = errors.New("cannot log in")

// SQLSTATE codes.
const (
	notAuthorized    = "28000"
	wrongPassword    = "28P01"
	noSuchDatabase   = "3D000"
	notPermitted     = "42501"
	closedDatabase   = "55000"
	readOnly         = "25006"
	dependentObjects = "2BP01"
)

// explain classifies an error of the configured login. What it does not know
// passes: a closed port, a server that starts or stops, too many connections.
func (s Server) explain(err error) error {
	if err == nil || fault.IsPermanent(err) {
		return err
	}
	if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.Permanentf("PostgreSQL at %s: %w: check ca_file and address under %s", s.Address, unverified, s.Setting())
	}
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return fmt.Errorf("PostgreSQL at %s: %w", s.Address, err)
	}
	var remedy string
	switch refusal.Code {
	case wrongPassword, notAuthorized:
		remedy = "check username, password and sslmode under " + s.Setting() + ", and the server's pg_hba.conf"
	case notPermitted:
		remedy = "the username under " + s.Setting() + " must be a superuser, or have CREATEDB and CREATEROLE"
	case dependentObjects:
		remedy = "drop or reassign what depends on it (" + strings.ReplaceAll(refusal.Detail, "\n", "; ") + ")"
	case readOnly: // a failover mends this
		return fmt.Errorf("PostgreSQL at %s: %w: the address under %s must lead to the primary", s.Address, refusal, s.Setting())
	default:
		return fmt.Errorf("PostgreSQL at %s: %w", s.Address, refusal)
	}
	return fault.Permanentf("PostgreSQL at %s: %w: %s", s.Address, refusal, remedy)
}

// explainLogin is explain for credentials that are not the site's, and whose remedy the caller knows.
func (s Server) explainLogin(login string, err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.Code {
		case wrongPassword, notAuthorized, noSuchDatabase, notPermitted, closedDatabase:
			return fault.Permanentf("%s %w at %s: %w", login, ErrRefused, s.Address, refusal)
		}
	}
	return s.explain(err)
}
