package notes.export;

public class Html {
    public static String paragraph(String note) {
        return "<p>".concat(note.replace("&", "&amp;").replace("<", "&lt;")).concat("</p>");
    }
}
