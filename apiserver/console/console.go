// Package console serves the web console. Its files are the same for everyone
// and hold no data: the pages read and change everything through /api/v1.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
)

// contentPolicy lets a page run only these files, call only this server, and turn no text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

var (
	//go:embed static
	files embed.FS
	//go:embed openapi.yaml
	description []byte
)

// mediaTypes stands in for the host's table, which on Windows may call a script plain text.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Pages is the console's routes.
type Pages struct{}

// Description returns the OpenAPI description of the routes.
func (Pages) Description() []byte { return bytes.Clone(description) }

// Register adds the routes.
func (Pages) Register(router gin.IRouter) {
	router.GET("/console", web.Handle(sendPage))
	router.GET("/console/:folder/:file", web.Handle(func(c *gin.Context) error {
		return send(c, c.Param("folder")+"/"+c.Param("file"))
	}))
}

// sendPage serves only /console/, against which the page's relative URLs resolve.
func sendPage(c *gin.Context) error {
	// The router has taken the last slash off the URL's path.
	if asked, _, _ := strings.Cut(c.Request.RequestURI, "?"); strings.HasSuffix(asked, "/") {
		return send(c, "index.html")
	}
	c.Header("Location", "console/") // http.Redirect would make it absolute, and lose a proxy's prefix
	c.Status(http.StatusFound)
	return nil
}

func send(c *gin.Context, name string) error {
	content, err := files.ReadFile("static/" + name)
	if err != nil {
		return web.Errorf(http.StatusNotFound, "the console has no such file")
	}
	c.Header("Content-Type", mediaTypes[path.Ext(name)])
	c.Header("Content-Security-Policy", contentPolicy)
	c.Header("Cross-Origin-Resource-Policy", "same-origin")
	c.Header("Referrer-Policy", "same-origin")
	c.Header("Cache-Control", "no-cache")
	c.Header("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(c.Writer, c.Request, name, time.Time{}, bytes.NewReader(content))
	return nil
}
