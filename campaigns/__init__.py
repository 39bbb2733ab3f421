"""Campaigns: goals, participants, dashboards, certificates and vouchers."""
