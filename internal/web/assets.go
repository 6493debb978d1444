package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/gofiber/fiber/v2"

	"github.com/gatehouse-mcp/gatehouse/internal/config"
)

// AssetPath is where the style sheets, the script and the icons are.
const AssetPath = config.ConsolePath + "/assets/"

//go:embed assets
var assets embed.FS

// assetVersion changes with any asset, so browsers may keep them for good.
var assetVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	entries, _ := assets.ReadDir("assets") // embedded files cannot fail
	for _, entry := range entries {
		content, _ := assets.ReadFile("assets/" + entry.Name())
		hash.Write(content)
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
})

func assetURL(name string) string { return AssetPath + name + "?v=" + assetVersion() }

// Asset answers with the file that the path names.
func Asset(r *Request) error {
	content, err := assets.ReadFile("assets/" + strings.TrimPrefix(r.Path, AssetPath))
	if err != nil {
		return ErrNoPage
	}
	if r.Query.Get("v") == assetVersion() { // another version is another replica's, during an upgrade
		r.Fiber.Set(fiber.HeaderCacheControl, "public, max-age=31536000, immutable")
	}
	return r.Fiber.Type(path.Ext(r.Path), "utf-8").Send(content)
}
