/** system.query_log and system.part_log, which each node keeps in files of its own, outside the store. */
@NullMarked
package dev.penstock.internal.command.systemlog;

import org.jspecify.annotations.NullMarked;
