package embedded

import (
	"fmt"
	"io/fs"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"
)

// UI returns Temporal's Web UI as a handler. The UI's own server would listen
// by itself, where nothing could check the Host header for it. The caller must
// guard the handler against other hosts and origins.
func (s *Server) UI() (http.Handler, error) {
	settings, err := config.NewConfigProviderWithRefresh(&config.Config{
		TemporalGRPCAddress:   s.Address,
		EnableUI:              true,
		DefaultNamespace:      Namespace,
		DisableNewsFetch:      true,
		StartWorkflowDisabled: true,
	})
	if err != nil {
		return nil, fmt.Errorf("configure the Web UI: %w", err)
	}
	assets, err := ui.Assets()
	if err == nil {
		assets, err = fs.Sub(assets, "local")
	}
	if err != nil {
		return nil, fmt.Errorf("load the Web UI: %w", err)
	}

	router := echo.New()
	router.Use(middleware.Recover(), middleware.Gzip(), middleware.Secure())
	route.SetHealthRoute(router)
	if err := route.SetAPIRoutes(router, settings, nil); err != nil {
		return nil, err
	}
	if err := route.SetUIRoutes(router, "", assets, settings); err != nil {
		return nil, err
	}
	route.SetRenderRoute(router, "/")
	return router, nil
}
