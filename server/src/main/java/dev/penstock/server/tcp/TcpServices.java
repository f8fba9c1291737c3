package dev.penstock.server.tcp;

import dev.penstock.server.access.Logins;
import dev.penstock.server.request.ActiveRequests;
import dev.penstock.server.request.StatementRunner;
import java.util.concurrent.Executor;

/**
 * What all connections share.
 *
 * @param threads runs statements, and the writes that the engine's watchdog must not wait for
 */
record TcpServices(Logins logins, ActiveRequests requests, StatementRunner runner, Executor threads) {}
