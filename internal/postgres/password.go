package postgres

import (
	"crypto/md5" //nolint:gosec // Only to recognise a hash that the server already holds.
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"
)

const defaultIterations = 4096

var (
	scramVerifier = regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):([A-Za-z0-9+/=]+)\$[A-Za-z0-9+/=]+:[A-Za-z0-9+/=]+$`)
	md5Verifier   = regexp.MustCompile(`^md5[0-9a-f]{32}$`)
)

func isVerifier(password string) bool {
	return scramVerifier.MatchString(password) || md5Verifier.MatchString(password)
}

// verifierOf keeps a password from being sent in clear, where it would reach the server's log. Empty means none.
func verifierOf(password string, iterations int) (string, error) {
	if password == "" || isVerifier(password) {
		return password, nil
	}
	salt := make([]byte, 16)
	rand.Read(salt)
	verifier, err := deriveVerifier(password, salt, iterations)
	if err != nil {
		return "", errors.New("the password could not be hashed") // The library's error may quote the password.
	}
	return verifier, nil
}

func deriveVerifier(password string, salt []byte, iterations int) (string, error) {
	client, err := scram.SHA256.NewClientUnprepped("", prepare(password), "")
	if err != nil {
		return "", err
	}
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: iterations})
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(keys.StoredKey), encode(keys.ServerKey)), err
}

// HasPassword reports whether the role's verifier is that of a password, given in clear or as a verifier. Empty means
// none. If the verifier could not be read, any password matches.
func (r Role) HasPassword(password string) bool {
	switch {
	case r.Verifier == nil:
		return true
	case password == "" || isVerifier(password):
		return password == *r.Verifier
	case md5Verifier.MatchString(*r.Verifier):
		return *r.Verifier == fmt.Sprintf("md5%x", md5.Sum([]byte(password+r.Name))) //nolint:gosec // See the import.
	}
	parts := scramVerifier.FindStringSubmatch(*r.Verifier)
	if parts == nil {
		return false
	}
	// Whoever may change the role's password chooses the count, and must not be able to stall a plan with it.
	const mostIterations = 10_000_000
	iterations, err := strconv.Atoi(parts[1])
	if err != nil || iterations > mostIterations {
		return false
	}
	salt, err := base64.StdEncoding.DecodeString(parts[2])
	if err != nil {
		return false
	}
	derived, err := deriveVerifier(password, salt, iterations)
	return err == nil && derived == *r.Verifier
}
