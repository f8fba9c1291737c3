/** POPULATE and SYSTEM REBUILD, which compute past rows again beside live ingest. */
@NullMarked
package dev.penstock.internal.command.replay;

import org.jspecify.annotations.NullMarked;
