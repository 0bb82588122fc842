package config

import (
	"crypto/tls"
	"crypto/x509"
	"os"
)

// ClientTLS loads the files of the settings PREFIX-ca, PREFIX-cert and PREFIX-key, which may be empty.
func ClientTLS(prefix, ca, cert, key string) (*tls.Config, error) {
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if ca != "" {
		authorities, err := os.ReadFile(ca)
		if err != nil {
			return nil, Invalid(prefix+"-ca", "%v", err)
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, Invalid(prefix+"-ca", "%s holds no PEM certificate", ca)
		}
	}
	if cert == "" {
		return settings, nil
	}
	// Each handshake reads the files again, so a renewed certificate needs no restart.
	settings.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		certificate, err := tls.LoadX509KeyPair(cert, key)
		return &certificate, err
	}
	if _, err := settings.GetClientCertificate(nil); err != nil {
		return nil, Invalid(prefix+"-cert", "cannot be loaded with %s-key: %v", prefix, err)
	}
	return settings, nil
}
