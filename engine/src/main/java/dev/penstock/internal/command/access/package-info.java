/** The rights that each statement needs, and the statements and system tables of users, roles, policies and profiles. */
@NullMarked
package dev.penstock.internal.command.access;

import org.jspecify.annotations.NullMarked;
