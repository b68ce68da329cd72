"""The plugins that ship with jigsaw-sat. They use only its public interface."""
