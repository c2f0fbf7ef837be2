"""What people read: tables for the terminal and for Prefect, and exports."""
