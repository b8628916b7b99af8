package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// ErrNotFound is the error for an object that does not exist.
var ErrNotFound = errors.New("not found")

// A Client calls the server at this URL.
type Client string

// Machines returns the calls for machines.
func (c Client) Machines() Collection[Machine] { return Collection[Machine](c + "/machine") }

// Images returns the calls for images.
func (c Client) Images() Collection[Image] { return Collection[Image](c + "/image") }

// Volumes returns the calls for volumes.
func (c Client) Volumes() Collection[Volume] { return Collection[Volume](c + "/volume") }

// Policies returns the calls for policies.
func (c Client) Policies() Collection[Policy] { return Collection[Policy](c + "/policy") }

// Blocks returns the calls for the blocks of policies.
func (c Client) Blocks() Collection[Block] { return Collection[Block](c + "/block") }

// Warehouses returns the calls for warehouses.
func (c Client) Warehouses() Collection[Warehouse] { return Collection[Warehouse](c + "/warehouse") }

// Grants returns the calls for grants.
func (c Client) Grants() Collection[Grant] { return Collection[Grant](c + "/grant") }

// Clusters returns the calls for clusters.
func (c Client) Clusters() Collection[Cluster] { return Collection[Cluster](c + "/cluster") }

// A Collection is the URL of the objects of one type.
type Collection[T any] string

// List returns all the objects, in order of ID.
func (c Collection[T]) List(ctx context.Context) ([]T, error) {
	return call[[]T](ctx, http.MethodGet, string(c), nil)
}

// Get returns one object.
func (c Collection[T]) Get(ctx context.Context, id string) (T, error) {
	return call[T](ctx, http.MethodGet, string(c)+"/"+id, nil)
}

// Create makes an object and returns it as the server has it.
func (c Collection[T]) Create(ctx context.Context, object T) (T, error) {
	return call(ctx, http.MethodPost, string(c), &object)
}

// Update changes an object and returns it as the server has it.
func (c Collection[T]) Update(ctx context.Context, id string, object T) (T, error) {
	return call(ctx, http.MethodPut, string(c)+"/"+id, &object)
}

// Delete removes an object.
func (c Collection[T]) Delete(ctx context.Context, id string) error {
	_, err := call[T](ctx, http.MethodDelete, string(c)+"/"+id, nil)
	return err
}

func call[T any](ctx context.Context, method, url string, object *T) (result T, err error) {
	body, err := json.Marshal(object)
	if err != nil {
		return result, err
	}
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return result, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return result, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	switch {
	case err != nil:
	case resp.StatusCode == http.StatusNotFound:
		err = ErrNotFound
	case resp.StatusCode != http.StatusOK:
		err = fmt.Errorf("the API refused: %s", bytes.TrimSpace(reply))
	default:
		err = json.Unmarshal(reply, &result)
	}
	return result, err
}
