// Package postgres has, for each kind of object, its model, its read and its planner. It knows nothing of Terraform.
//
// A planner, in a file that ends in _plan.go, is a pure function from what the server has and what is wanted to a
// [statement.Plan]. A function such as [CreateRole] pairs a planner with its reads in an [executor.Write], which the
// executor either previews or applies. Names are as the server stores them: the caller has cut them to their full length.
package postgres
