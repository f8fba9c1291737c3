/** The system tables that show what this node's consumers do. */
@NullMarked
package dev.penstock.internal.command.system.kafka;

import org.jspecify.annotations.NullMarked;
