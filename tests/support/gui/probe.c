/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Preloaded into a GTK program under test, in any language, to say what is on screen and where.
 * It answers each line on the socket WEFT_PROBE_FD with a line of JSON. See gui.py. */

#include <gdk/x11/gdkx.h>
#include <glib-unix.h>
#include <gtk/gtk.h>

static void
append_string (GString *json, const char *key, const char *text)
{
  g_string_append_printf (json, "\"%s\": \"", key);
  for (const char *c = text != NULL ? text : ""; *c != '\0'; c++)
    if (*c == '"' || *c == '\\' || (guchar) *c < ' ')
      g_string_append_printf (json, "\\u%04x", *c);
    else
      g_string_append_c (json, *c);
  g_string_append (json, "\", ");
}

static void
append_property (GString *json, GtkWidget *widget, const char *name)
{
  GParamSpec *pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (widget), name);
  g_auto (GValue) value = G_VALUE_INIT;

  if (pspec == NULL)
    return;

  g_object_get_property (G_OBJECT (widget), name, &value);
  if (G_VALUE_HOLDS_STRING (&value))
    append_string (json, name, g_value_get_string (&value));
  else if (G_VALUE_HOLDS_BOOLEAN (&value))
    g_string_append_printf (json, "\"%s\": %s, ", name,
                            g_value_get_boolean (&value) ? "true" : "false");
  else if (G_VALUE_HOLDS_DOUBLE (&value))
    g_string_append_printf (json, "\"%s\": %de-3, ", name,
                            (int) (1000 * g_value_get_double (&value)));
}

static void
append_place (GString *json, GtkWidget *widget)
{
  GtkNative *native = gtk_widget_get_native (widget);
  graphene_rect_t area;
  double x, y;

  gtk_native_get_surface_transform (native, &x, &y);
  if (!gtk_widget_compute_bounds (widget, GTK_WIDGET (native), &area))
    area = *graphene_rect_zero ();

  g_string_append_printf (
      json, "\"window\": %lu, \"x\": %d, \"y\": %d, \"width\": %d, \"height\": %d, ",
      gdk_x11_surface_get_xid (gtk_native_get_surface (native)), (int) (x + area.origin.x),
      (int) (y + area.origin.y), (int) area.size.width, (int) area.size.height);
}

static void
append_widget (GString *json, GtkWidget *widget)
{
  static const char *const properties[] = { "active", "fraction", "icon-name",   "label",
                                            "text",   "title",    "tooltip-text" };
  g_auto (GStrv) classes = gtk_widget_get_css_classes (widget);
  g_autofree char *joined = g_strjoinv (" ", classes);
  const char *separator = "";

  g_string_append_c (json, '{');
  append_string (json, "type", G_OBJECT_TYPE_NAME (widget));
  append_string (json, "id", gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)));
  append_string (json, "classes", joined);
  append_place (json, widget);
  for (gsize i = 0; i < G_N_ELEMENTS (properties); i++)
    append_property (json, widget, properties[i]);
  if (GTK_IS_LABEL (widget))
    append_string (json, "text", gtk_label_get_text (GTK_LABEL (widget)));

  g_string_append_printf (json, "\"sensitive\": %s, \"focused\": %s, \"children\": [",
                          gtk_widget_is_sensitive (widget) ? "true" : "false",
                          gtk_widget_is_focus (widget) ? "true" : "false");
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_get_mapped (child))
      {
        g_string_append (json, separator);
        append_widget (json, child);
        separator = ", ";
      }
  g_string_append (json, "]}");
}

static gboolean
answer (int fd, GIOCondition condition, gpointer data)
{
  g_autoptr (GString) json = g_string_new ("[");
  g_autoptr (GList) windows = NULL;
  char request[64] = "";

  if (read (fd, request, sizeof request - 1) <= 0)
    return G_SOURCE_REMOVE;

  windows = gtk_window_list_toplevels ();
  for (GList *link = windows; link != NULL; link = link->next)
    {
      if (!gtk_widget_get_mapped (link->data))
        continue;

      if (!g_str_has_prefix (request, "close "))
        {
          g_string_append (json, json->len > 1 ? ", " : "");
          append_widget (json, link->data);
        }
      else if (gdk_x11_surface_get_xid (gtk_native_get_surface (link->data)) ==
               strtoul (request + strlen ("close "), NULL, 10))
        {
          gtk_window_close (link->data);
          break;
        }
    }

  return dprintf (fd, "%s]\n", json->str) > 0;
}

__attribute__ ((constructor)) static void
listen_to_driver (void)
{
  const char *variable = g_getenv ("WEFT_PROBE_FD");

  /* Below drawing, so that what it describes has been laid out. */
  if (variable != NULL)
    g_unix_fd_add_full (G_PRIORITY_DEFAULT_IDLE, (int) strtol (variable, NULL, 10), G_IO_IN, answer,
                        NULL, NULL);
}
