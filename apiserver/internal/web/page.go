package web

import (
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// PageSize reads the limit of a list under /api/v1.
func PageSize(c *gin.Context) (int, error) {
	limit, err := strconv.Atoi(c.DefaultQuery("limit", strconv.Itoa(defaultPageSize)))
	if err != nil || limit < 1 || limit > maxPageSize {
		return 0, Errorf(http.StatusBadRequest, "limit must be a number from 1 to %d", maxPageSize)
	}
	return limit, nil
}
