-- Run once with psql 15 or later, as the server's administrator. The passwords come from the
-- variables DATABASE_PASSWORD and BACKUP_PASSWORD.
\set ON_ERROR_STOP on
\getenv database_password DATABASE_PASSWORD
\getenv backup_password BACKUP_PASSWORD

-- The service's role owns the tables, and their row-level security binds it all the same.
CREATE ROLE teamlore LOGIN PASSWORD :'database_password';
-- An administrator who is no superuser needs this to give the role a database.
GRANT teamlore TO CURRENT_USER;
CREATE DATABASE teamlore OWNER teamlore ENCODING 'UTF8' TEMPLATE template0;

\connect teamlore
CREATE EXTENSION IF NOT EXISTS vector;

-- For `teamlore backup` alone: it reads every team's rows, and can change nothing. Only a superuser
-- may make such a role or, from Postgres 16, an administrator who has BYPASSRLS too.
SELECT rolsuper OR rolbypassrls AND current_setting('server_version_num')::int >= 160000 AS may_bypass
FROM pg_roles WHERE rolname = current_user \gset
CREATE ROLE teamlore_backup LOGIN PASSWORD :'backup_password';
ALTER DEFAULT PRIVILEGES FOR ROLE teamlore GRANT SELECT ON TABLES TO teamlore_backup;
ALTER DEFAULT PRIVILEGES FOR ROLE teamlore GRANT SELECT ON SEQUENCES TO teamlore_backup;
\if :may_bypass
ALTER ROLE teamlore_backup BYPASSRLS;
\else
\warn The service can run. For teamlore backup, have a superuser run: ALTER ROLE teamlore_backup BYPASSRLS
\endif
