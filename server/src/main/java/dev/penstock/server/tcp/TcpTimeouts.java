package dev.penstock.server.tcp;

import java.time.Duration;

/**
 * How long a client may keep the server waiting. The time that a statement runs does not count.
 *
 * @param login from connecting to having signed in, however slowly the bytes trickle in
 * @param stall for the next data of an INSERT, or for the client to read on
 * @param idle between statements
 */
public record TcpTimeouts(Duration login, Duration stall, Duration idle) {}
