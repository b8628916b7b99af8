/*
 * A server module that gives a plain PostgreSQL the known habits of one managed service, for admins that are no
 * superuser. The setting service.imitate names the service. None of this is the services' own code.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_authid.h"
#include "commands/user.h"
#include "fmgr.h"
#include "libpq/auth.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/guc.h"

PG_MODULE_MAGIC;

static char *service;
static bool verifier_in_transaction;
static check_password_hook_type next_password_check;

static bool imitates(const char *name) { return strcmp(service, name) == 0; }

/* Neon's control plane wants the password itself, and is called at the commit. */
static void check_password(const char *role, const char *password, PasswordType type, Datum expiry, bool never_expires)
{
	if (next_password_check)
		next_password_check(role, password, type, expiry, never_expires);
	verifier_in_transaction |= imitates("neon") && type != PASSWORD_TYPE_PLAINTEXT && !superuser();
}

static void end_transaction(XactEvent event, void *unused)
{
	bool had_verifier = verifier_in_transaction;

	verifier_in_transaction = false;
	if (had_verifier && event == XACT_EVENT_PRE_COMMIT)
		elog(ERROR, "the control plane only supports plaintext passwords");
}

/* On RDS, whoever has the privileges of rds_iam must log in with a token. */
static void check_login(Port *port, int status)
{
	Oid iam, role;

	if (!imitates("rds") || status != STATUS_OK)
		return;
	iam = get_role_oid("rds_iam", true);
	role = get_role_oid(port->user_name, true);
	if (OidIsValid(iam) && OidIsValid(role) && !superuser_arg(role) && has_privs_of_role(role, iam))
		ereport(FATAL, (errcode(ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION),
						errmsg("PAM authentication failed for user \"%s\"", port->user_name)));
	/* The server has now cached the role's memberships, without that in pg_database_owner. Asking of another role clears that. */
	if (OidIsValid(iam))
		has_privs_of_role(iam, BOOTSTRAP_SUPERUSERID);
}

static bool any_is_keyword(List *roles)
{
	ListCell *cell;

	foreach (cell, roles)
		if (lfirst_node(RoleSpec, cell)->roletype != ROLESPEC_CSTRING)
			return true;
	return false;
}

static bool is_superuser_named(const char *name)
{
	Oid role = name ? get_role_oid(name, true) : InvalidOid;

	return OidIsValid(role) && superuser_arg(role);
}

/* Whether the options ask for something that only a real superuser can give. */
static bool any_is_reserved(List *options)
{
	ListCell *cell;

	foreach (cell, options)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;

		if (strcmp(name, "superuser") == 0 || strcmp(name, "isreplication") == 0 || strcmp(name, "bypassrls") == 0)
			return true;
	}
	return false;
}

/*
 * From PostgreSQL 16, a member of rds_superuser manages every ordinary role without the admin option. The service's own
 * superuser is on record as the grantor, and a creator gets no membership in its roles.
 */
static bool rds_takes_over(Node *statement)
{
	Oid group = get_role_oid("rds_superuser", true);
	ListCell *cell;

	if (PG_VERSION_NUM < 160000 || !OidIsValid(group) || !is_member_of_role(GetUserId(), group))
		return false;
	switch (nodeTag(statement))
	{
	case T_GrantRoleStmt:
		foreach (cell, ((GrantRoleStmt *) statement)->granted_roles)
			if (is_superuser_named(lfirst_node(AccessPriv, cell)->priv_name))
				return false;
		return ((GrantRoleStmt *) statement)->grantor == NULL && !any_is_keyword(((GrantRoleStmt *) statement)->grantee_roles);
	case T_CreateRoleStmt:
		return !any_is_reserved(((CreateRoleStmt *) statement)->options);
	case T_AlterRoleStmt:
		return !any_is_reserved(((AlterRoleStmt *) statement)->options) && !is_superuser_named(((AlterRoleStmt *) statement)->role->rolename);
	case T_RenameStmt:
		return ((RenameStmt *) statement)->renameType == OBJECT_ROLE;
	case T_CommentStmt:
		return ((CommentStmt *) statement)->objtype == OBJECT_ROLE;
	case T_SecLabelStmt:
		return ((SecLabelStmt *) statement)->objtype == OBJECT_ROLE;
	case T_AlterRoleSetStmt:
	case T_DropRoleStmt:
		return true;
	default:
		return false;
	}
}

/* Supabase lets its admin SET the logging parameters. Its older images crash on a membership for CURRENT_USER. */
static bool supabase_takes_over(Node *statement)
{
	const char *name;

	if (IsA(statement, GrantRoleStmt) && any_is_keyword(((GrantRoleStmt *) statement)->grantee_roles))
		elog(FATAL, "this would have crashed the server");
	name = IsA(statement, VariableSetStmt) ? ((VariableSetStmt *) statement)->name : NULL;
	return name && strncmp(name, "log_", 4) == 0;
}

#if PG_VERSION_NUM >= 140000
#define READ_ONLY_PARAMETER bool read_only,
#define READ_ONLY_ARGUMENT read_only,
#else
#define READ_ONLY_PARAMETER
#define READ_ONLY_ARGUMENT
#endif
#if PG_VERSION_NUM < 130000
#define QueryCompletion char
#endif

/* An error needs no clean-up here, because the rollback restores the user. */
static void run_utility(PlannedStmt *plan, const char *text, READ_ONLY_PARAMETER ProcessUtilityContext context, ParamListInfo parameters,
						QueryEnvironment *environment, DestReceiver *receiver, QueryCompletion *completion)
{
	Oid user;
	int security;
	/* Nothing but a rollback can run in a failed transaction, where the catalogs cannot be read. */
	bool taken_over = !IsA(plan->utilityStmt, TransactionStmt) && !superuser() &&
		((imitates("rds") && rds_takes_over(plan->utilityStmt)) || (imitates("supabase") && supabase_takes_over(plan->utilityStmt)));

	GetUserIdAndSecContext(&user, &security);
	if (taken_over)
		SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, security);
	standard_ProcessUtility(plan, text, READ_ONLY_ARGUMENT context, parameters, environment, receiver, completion);
	if (taken_over)
		SetUserIdAndSecContext(user, security);
}

void _PG_init(void);

void _PG_init(void)
{
	DefineCustomStringVariable("service.imitate", "rds, supabase or neon", NULL, &service, "", PGC_SIGHUP, 0, NULL, NULL, NULL);
	next_password_check = check_password_hook;
	check_password_hook = check_password;
	ClientAuthentication_hook = check_login;
	ProcessUtility_hook = run_utility;
	RegisterXactCallback(end_transaction, NULL);
}
