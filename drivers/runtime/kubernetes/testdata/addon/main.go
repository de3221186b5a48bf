// Command addon stands in for each of ONAP's add-on images. Its environment says which.
package main

import (
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

func main() {
	env := os.Getenv
	switch {
	case env("TLS_SERVER") != "":
		write("/opt/app/osaaf/cacert.pem", "site CA")
		write("/opt/app/osaaf/trust.jks", "site trust")
		write("/opt/app/osaaf/trust.pass", "site password")
		write("/opt/app/osaaf/server", env("TLS_SERVER"))
	case env("OUTPUT_PATH") != "":
		must(os.MkdirAll(env("OUTPUT_PATH"), 0o755))
		out := func(name, content string) { write(filepath.Join(env("OUTPUT_PATH"), name), content) }
		extension := strings.ToLower(env("OUTPUT_TYPE"))
		out("keystore."+extension, env("COMMON_NAME")+" for "+read(env("KEYSTORE_PATH")))
		out("keystore.pass", env("KEYSTORE_PASSWORD"))
		out("truststore."+extension, read(env("TRUSTSTORE_PATH")))
		out("truststore.pass", env("TRUSTSTORE_PASSWORD"))
	case env("TRUSTSTORES_PATHS") != "":
		paths := func(name string) []string {
			return strings.FieldsFunc(env(name), func(r rune) bool { return r == ':' })
		}
		for _, password := range paths("TRUSTSTORES_PASSWORDS_PATHS") {
			read(password)
		}
		stores := paths("TRUSTSTORES_PATHS")
		write(stores[0], read(stores[0])+" and "+read(stores[1]))
		for i, source := range paths("KEYSTORE_SOURCE_PATHS") {
			write(paths("KEYSTORE_DESTINATION_PATHS")[i], read(source))
		}
	default:
		read("/usr/share/filebeat/filebeat.yml")
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGTERM)
		<-stop
	}
}

func read(path string) string {
	content, err := os.ReadFile(path)
	must(err)
	return string(content)
}

func write(path, content string) { must(os.WriteFile(path, []byte(content), 0o644)) }

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
