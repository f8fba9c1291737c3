/** Named settings, their defaults, and the values that a session, a statement or a table gives them. */
@NullMarked
package dev.penstock.internal.base.setting;

import org.jspecify.annotations.NullMarked;
